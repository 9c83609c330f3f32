apiVersion: v2
name: forge
version: 1.0.0
