# Two replicas of every service. First store an invitation:
#
#   lexmesh mesh invite cluster --mesh lab
#   kubectl create secret generic lexmesh-invitation --from-file=invitation=cluster.invitation
apiVersion: v1
kind: ConfigMap
metadata:
  name: lexmesh
data:
  # For the default judge, delete `judge` and raise the memory below.
  # Add a server outside the cluster to `peer`, or the pods know the other members only once one of those calls them.
  config.toml: |
    mesh = "lab"
    peer = ["lexmesh-0.lexmesh:7710", "lexmesh-1.lexmesh:7710"]
    mdns = false
    judge = "rules"
---
# Headless: clients spread their calls themselves, and each connection is bound to one server.
apiVersion: v1
kind: Service
metadata:
  name: lexmesh
spec:
  clusterIP: None
  publishNotReadyAddresses: true # A pod must reach its peers before it reports ready.
  selector: { app.kubernetes.io/name: lexmesh }
  ports:
    - { name: grpc, port: 7710 }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: lexmesh
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: lexmesh }
---
# A StatefulSet, so that the newest member list and the built resources outlive a pod.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: lexmesh
spec:
  serviceName: lexmesh
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/name: lexmesh }
  template:
    metadata:
      labels: { app.kubernetes.io/name: lexmesh }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      shareProcessNamespace: true # As process 1, a frozen server could not end itself.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        # Otherwise every mount makes the keys readable by the group, and lexmesh refuses them.
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      initContainers:
        - name: join
          image: lexmesh:0.3.0
          # Once the invitation has expired, a new volume fetches its renewal from a `peer` of the settings.
          args: [mesh, join, /etc/invitation/invitation, --config=/etc/lexmesh/config.toml]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: state, mountPath: /var/lib/lexmesh }
            - { name: config, mountPath: /etc/lexmesh, readOnly: true }
            - { name: invitation, mountPath: /etc/invitation, readOnly: true }
      containers:
        - name: lexmesh
          image: lexmesh:0.3.0
          args: [serve, --host=0.0.0.0, --port=7710, --grace=30]
          env:
            - { name: LEXMESH_CONFIG, value: /etc/lexmesh/config.toml }
            - { name: LEXMESH_CACHE, value: /var/lib/lexmesh/cache }
            - { name: HF_HOME, value: /var/lib/lexmesh/cache/huggingface }
          ports:
            - { name: grpc, containerPort: 7710 }
          # The kubelet's own gRPC probe speaks no TLS, so these run a client that holds the pod's key.
          startupProbe:
            exec: { command: [lexmesh, mesh, check, "127.0.0.1:7710"] }
            periodSeconds: 10
            timeoutSeconds: 15
            failureThreshold: 90 # The first start downloads and builds the resources.
          readinessProbe:
            exec: { command: [lexmesh, mesh, check, "127.0.0.1:7710"] }
            periodSeconds: 15
            timeoutSeconds: 15
          livenessProbe:
            exec: { command: [lexmesh, mesh, check, "127.0.0.1:7710"] }
            periodSeconds: 30
            timeoutSeconds: 15
            failureThreshold: 4
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 3Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: state, mountPath: /var/lib/lexmesh }
            - { name: config, mountPath: /etc/lexmesh, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: invitation
          secret: { secretName: lexmesh-invitation, defaultMode: 288 } # 0440
        - name: config
          configMap: { name: lexmesh }
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
