# A TaskManager only looks up which JobManager leads.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: refinery-taskmanager
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: refinery-taskmanager
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: refinery-taskmanager
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: refinery-taskmanager}
subjects:
  - {kind: ServiceAccount, name: refinery-taskmanager}
