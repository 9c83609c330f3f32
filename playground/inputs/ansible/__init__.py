"""Ansible's `helm` task, in a playbook or in a file of tasks."""
