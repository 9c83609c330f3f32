# Annotations for every object.
commonAnnotations: {}
# The port that the cache listens on.
port: 6379
