"""The messages of the Pub/Sub API, with only the fields that afaudit uses."""

from typing import Any

from google.protobuf import descriptor_pb2, message_factory

SERVICE = "/eventbus.v1.PubSub"
# Values of `replay_preset`. The default, LATEST, would hide what was missed.
EARLIEST, CUSTOM = 1, 2

# Each field's number and type. An enum travels as an int32.
_MESSAGES = {
    "FetchRequest": {
        "topic_name": (1, "string"),
        "replay_preset": (2, "int32"),
        "replay_id": (3, "bytes"),
        "num_requested": (4, "int32"),
    },
    "FetchResponse": {"events": (1, "repeated ConsumerEvent"), "latest_replay_id": (2, "bytes")},
    "ConsumerEvent": {"event": (1, "ProducerEvent"), "replay_id": (2, "bytes")},
    "ProducerEvent": {"id": (1, "string"), "schema_id": (2, "string"), "payload": (3, "bytes")},
    "SchemaRequest": {"schema_id": (1, "string")},
    "SchemaInfo": {"schema_json": (1, "string")},
}


def _classes() -> dict[str, Any]:
    file = descriptor_pb2.FileDescriptorProto(name="bus.proto", syntax="proto3")
    for message, fields in _MESSAGES.items():
        declared = file.message_type.add(name=message)
        for name, (number, spelling) in fields.items():
            label, _, kind = spelling.rpartition(" ")
            typed = {"type_name": kind} if kind in _MESSAGES else {"type": f"TYPE_{kind.upper()}"}
            label = f"LABEL_{label.upper() or 'OPTIONAL'}"
            declared.field.add(name=name, number=number, label=label, **typed)
    return dict(message_factory.GetMessages([file]))


_CLASSES = _classes()
FetchRequest, FetchResponse = _CLASSES["FetchRequest"], _CLASSES["FetchResponse"]
SchemaRequest, SchemaInfo = _CLASSES["SchemaRequest"], _CLASSES["SchemaInfo"]
