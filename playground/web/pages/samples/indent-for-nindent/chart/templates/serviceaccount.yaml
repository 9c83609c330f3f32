apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
  annotations:
    {{- with .Values.extraAnnotations }}
    {{- toYaml . | indent 4 }}
    {{- end }}
    {{- with .Values.identity.clientId }}
    identity.example.com/client-id: {{ . | quote }}
    {{- end }}
