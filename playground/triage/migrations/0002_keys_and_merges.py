from typing import Any

import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models


def move_keys(apps: Apps, schema_editor: object) -> None:
    Group, Key, Repro = (apps.get_model("triage", name) for name in ("Group", "Key", "Repro"))
    groups = list(Group.objects.values_list("id", "key"))
    Key.objects.bulk_create((Key(digest=key, group_id=group) for group, key in groups), batch_size=1000)
    for group, key in groups:
        Repro.objects.filter(group=group).update(keys=[key])


def group_field(related_name: str) -> Any:
    return models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name=related_name, to="triage.group")


class Migration(migrations.Migration):
    dependencies = (("triage", "0001_initial"),)

    operations = (
        migrations.CreateModel(
            name="Key",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("group", group_field("keys")),
            ],
        ),
        migrations.CreateModel(
            name="MergedGroup",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("group", group_field("merged")),
            ],
        ),
        migrations.AddField(model_name="repro", name="keys", field=models.JSONField(default=list)),
        migrations.AddField(model_name="import", name="attempts", field=models.PositiveSmallIntegerField(default=0)),
        migrations.AddField(model_name="scan", name="attempts", field=models.PositiveSmallIntegerField(default=0)),
        migrations.RunPython(move_keys),
        migrations.RemoveField(model_name="group", name="key"),
    )
