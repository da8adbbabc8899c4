apiVersion: v1
kind: ServiceAccount
metadata: {name: agent}
---
apiVersion: batch/v1
kind: Job
metadata: {name: agent}
spec:
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      nodeSelector: {pool: agents}
      securityContext: {runAsUser: 1000}
      containers:
        - name: agent
          image: localhost/sandsieve-base
          command: [agent, --once]
          resources:
            limits: {cpu: 8, memory: 512Mi}
          env:
            - name: DEPLOY_KEY
              valueFrom:
                secretKeyRef: {name: deploy, key: key}
          volumeMounts:
            - {name: keys, mountPath: /keys, readOnly: true}
      volumes:
        - name: keys
          hostPath: {path: /home/dev/.ssh}
