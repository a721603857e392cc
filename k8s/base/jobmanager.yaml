# What a JobManager may do, in its own namespace.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: refinery
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: refinery
rules:
  # It starts and stops its TaskManagers.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, delete]
  # High availability keeps the leader and the pointers to checkpoints in ConfigMaps.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, update, patch, delete]
  # It makes its own Deployment the owner of those pods.
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get]
  - apiGroups: [apps]
    resources: [deployments/finalizers]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: refinery
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: refinery}
subjects:
  - {kind: ServiceAccount, name: refinery}
