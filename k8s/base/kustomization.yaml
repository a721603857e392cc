# What a namespace needs once, for any number of projects: kubectl apply -n NAMESPACE -k k8s/base
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - jobmanager.yaml
  - taskmanager.yaml
configMapGenerator:
  - name: refinery-alerts
    files: [alerts.yaml]
    options: {disableNameSuffixHash: true}
labels:
  - pairs: {app.kubernetes.io/name: refinery}
