import subprocess
import sys

from google.protobuf import descriptor_pb2, descriptor_pool
from grpc_tools import protoc

from lexmesh_core.contracts import EXCHANGE, FETCH, GREET, NODE, READ
from lexmesh_services.runtime.registry import CONTRACTS
from support import ROOT

PROTOS = ROOT / "protos"
FILES = sorted(map(str, PROTOS.glob("lexmesh_protos/v1/*.proto")))


def without_json_names(file):
    return [line for line in str(file).splitlines() if "json_name:" not in line]


def test_the_generated_messages_are_those_of_the_contracts(tmp_path):
    assert protoc.main(["protoc", f"-I{PROTOS}", f"-o{tmp_path / 'set'}", *FILES]) == 0
    for file in descriptor_pb2.FileDescriptorSet.FromString((tmp_path / "set").read_bytes()).file:
        generated = descriptor_pb2.FileDescriptorProto()
        descriptor_pool.Default().FindFileByName(file.name).CopyToProto(generated)
        assert without_json_names(generated) == without_json_names(file), "run `make protos`"


def test_every_service_rpc_message_and_field_has_a_comment(tmp_path):
    out = tmp_path / "set"
    assert protoc.main(["protoc", f"-I{PROTOS}", "--include_source_info", f"-o{out}", *FILES]) == 0
    for file in descriptor_pb2.FileDescriptorSet.FromString(out.read_bytes()).file:
        for place in file.source_code_info.location:
            kind, *rest = place.path or [0]
            if kind in (4, 5, 6) and (len(rest) == 1 or (len(rest) == 3 and rest[1] == 2)):
                assert place.leading_comments, f"{file.name}, line {place.span[0] + 1}"


def test_the_typed_contracts_match_the_proto_files():
    for contract in (*CONTRACTS.values(), NODE, GREET, EXCHANGE, READ, FETCH):
        method = descriptor_pool.Default().FindMethodByName(f"{contract.full_name}.{contract.method}")
        assert (method.input_type, method.output_type) == (contract.request.DESCRIPTOR, contract.response.DESCRIPTOR)


def test_the_client_and_the_help_load_no_heavy_library():
    heavy = {"spacy", "nltk", "sklearn", "onnxruntime", "numpy"}
    code = f"import sys, lexmesh, lexmesh.cli; lexmesh.Client(); print(set(sys.modules) & {heavy})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
