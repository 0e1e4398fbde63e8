"""Each format of `wholeapi package`, opened and run with its owners' tools."""

import hashlib
import json
import os
import shutil
import struct
import subprocess
import tarfile
import zipfile

import jsonschema
import pytest
import yaml

from harness import assistant, programs, servers

FAQ = {"question": "Open?", "answer": "Yes."}
# What an installer does with a bundle's manifest and the user's answers.
INSTALL = """
const [library, folder, answers] = process.argv.slice(1);
const { getMcpConfigForManifest } = await import(library);
const manifest = JSON.parse(fs.readFileSync(`${folder}/manifest.json`));
const options = { manifest, extensionPath: folder, userConfig: JSON.parse(answers), pathSeparator: "/" };
console.log(JSON.stringify(await getMcpConfigForManifest(options)));
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    return servers.build(programs.ROOT / "openapi.json", tmp_path_factory.mktemp("built") / "server")


@pytest.fixture(scope="module")
def foreign(server, tmp_path_factory):
    """Stand-ins for the server on other platforms: each one's header, and the real server's label."""
    built = server.read_bytes()
    start = built.index(b"\0wholeapi label")
    headers = {
        "linux-arm64": b"\x7fELF\x02\x01".ljust(18, b"\0") + struct.pack("<H", 183),
        "darwin-arm64": struct.pack("<II", 0xFEEDFACF, 0x0100000C),
        "win32-x64": b"MZ".ljust(0x3C, b"\0") + struct.pack("<I4sH", 0x40, b"PE", 0x8664),
    }
    folder = tmp_path_factory.mktemp("foreign")
    for name, header in headers.items():
        (folder / name).write_bytes(header.ljust(128, b"\0") + built[start : start + 4096])
    return sorted(folder.iterdir())


def package(kind, output, *arguments):
    programs.run([servers.wholeapi(), "package", *arguments, "--format", kind, "-o", output])
    return output


def test_a_bundle_is_valid_and_writes_only_where_its_form_says(server, foreign, demo_api, tmp_path):
    modules, folder = programs.npm("@anthropic-ai/mcpb@2.1.2"), tmp_path / "my bundle"
    bundle = package("mcpb", tmp_path / "demo.mcpb", server, *foreign)
    assert zipfile.ZipFile(bundle).testzip() is None
    programs.run([modules / ".bin/mcpb", "unpack", bundle, folder])
    assert "validation passes" in programs.run([modules / ".bin/mcpb", "validate", folder / "manifest.json"])

    manifest = json.loads((folder / "manifest.json").read_text())
    assert manifest["compatibility"]["platforms"] == ["darwin", "linux", "win32"]
    windows = manifest["server"]["mcp_config"]["platform_overrides"]["win32"]["command"]
    assert (folder / windows.removeprefix("${__dirname}/")).read_bytes().startswith(b"MZ")
    form = manifest["user_config"]
    boxes = {key: field for key, field in form.items() if field["type"] == "boolean"}
    assert form["token"]["sensitive"]
    assert {box["default"] for box in boxes.values()} == {False}

    def writes(ticked):
        answers = {"base_url": demo_api, "token": "demo-key-ana"} | dict.fromkeys(ticked, True)
        library = modules / "@anthropic-ai/mcpb/dist/shared/config.js"
        script = [programs.node(), "--input-type=module", "-e", INSTALL, library, folder, json.dumps(answers)]
        start = json.loads(programs.run(script))
        variables = start["env"] | {"WHOLEAPI_STATE_DIR": str(tmp_path / "state")}
        with assistant.connected(assistant.on_stdio([start["command"], *start["args"]], variables)) as client:
            assert "B-2" in client.call("locations_list").text
            return not client.call("POST /faqs", body=FAQ).is_error

    [faqs] = [key for key, box in boxes.items() if "faq" in box["title"].lower()]
    assert [writes([]), writes(boxes.keys() - {faqs}), writes([faqs])] == [False, False, True]


def test_npx_starts_the_right_server_with_no_download(server, foreign, demo_api, tmp_path):
    tarball = package("npm", tmp_path / "demo.tgz", server, *foreign, "--name", "@acme/demo-mcp")
    with tarfile.open(tarball) as archive:
        assert not {"scripts", "dependencies"} & json.load(archive.extractfile("package/package.json")).keys()
    variables = {"npm_config_cache": str(tmp_path / "cache"), "npm_config_offline": "true", "PATH": os.environ["PATH"]}
    variables |= {"WHOLEAPI_DEMO_TOKEN": "demo-key-ana", "WHOLEAPI_STATE_DIR": str(tmp_path / "state")}
    command = [shutil.which("npx"), "--yes", f"file:{tarball}", "--base-url", demo_api]
    with assistant.connected(assistant.on_stdio(command, variables)) as client:
        assert "B-2" in client.call("locations_list").text
    assert subprocess.run([*command, "--no-such-option"], env=variables, check=False).returncode == 2


@pytest.mark.skipif(not programs.IS_ROOT, reason="only root can take the image's user")
def test_an_image_runs_in_its_own_root_as_its_own_user(server, demo_api, tmp_path):
    layout, bundle = tmp_path / "layout", tmp_path / "bundle"
    with tarfile.open(package("image", tmp_path / "demo.tar", server, "--version", "1.2.3")) as archive:
        archive.extractall(layout, filter="data")
    programs.run([programs.debian("umoci"), "unpack", "--image", f"{layout}:1.2.3", bundle])

    process = json.loads((bundle / "config.json").read_text())["process"]
    user = process["user"]
    assert 0 not in [user["uid"], user["gid"]]
    enter = [shutil.which("unshare"), f"--root={bundle}/rootfs", f"--wd={process['cwd']}"]
    command = [*enter, f"--setuid={user['uid']}", f"--setgid={user['gid']}", *process["args"]]
    variables = dict(entry.split("=", 1) for entry in process["env"]) | {"WHOLEAPI_DEMO_TOKEN": "demo-key-ana"}
    started = assistant.on_stdio([*command, "--base-url", demo_api, "--allow-write", "*"], variables)
    with assistant.connected(started) as client:
        assert client.call("POST /faqs", body=FAQ).json()
    assert {path.stat().st_uid for path in (bundle / "rootfs/state").rglob("*")} == {user["uid"]}


def test_a_server_that_needs_libraries_makes_no_image(tmp_path):
    with pytest.raises(programs.Failed, match="needs shared libraries"):
        package("image", tmp_path / "demo.tar", servers.pinned_server())


def test_a_projects_release_step_makes_all_packages_and_a_valid_listing(foreign, tmp_path):
    project = tmp_path / "dealer"
    programs.run([servers.wholeapi(), "new", project, "--spec", programs.ROOT / "openapi.json"])
    shutil.copytree(foreign[0].parent, project / "servers")
    x64 = (project / "servers/linux-arm64").read_bytes().replace(struct.pack("<H", 183), struct.pack("<H", 62), 1)
    (project / "servers/linux-x64").write_bytes(x64)
    workflow = yaml.safe_load((project / ".github/workflows/release.yml").read_text())
    [step] = [step["run"] for step in workflow["jobs"]["publish"]["steps"] if step.get("name") == "Package"]
    variables = {"GITHUB_REPOSITORY": "Acme/dealer", "GITHUB_REPOSITORY_OWNER": "Acme", "GITHUB_REF_NAME": "v1.2.3"}
    variables |= {"GITHUB_SERVER_URL": "https://github.com", "PATH": f"{servers.wholeapi().parent}:{os.defpath}"}
    programs.run(["bash", "-ec", step], cwd=project, env=variables)

    packages = project / "packages"
    listing = json.loads((packages / "server.json").read_text())
    # The registry publishes its schema only on the web. This linter's package has a copy.
    [copy] = programs.pip("--no-deps", "skillsaw==0.22.0").parent.rglob("v2025_12_11/server.schema.json")
    schema = json.loads(copy.read_text())
    assert schema["$id"] == listing["$schema"]
    jsonschema.validate(listing, schema)

    bundle, npm, image = listing["packages"]
    assert bundle["fileSha256"] == hashlib.sha256((packages / "dealer.mcpb").read_bytes()).hexdigest()
    assert [npm["identifier"], image["identifier"]] == ["@acme/dealer", "ghcr.io/acme/dealer:1.2.3"]
    with tarfile.open(packages / "dealer.tgz") as archive:
        assert json.load(archive.extractfile("package/package.json"))["mcpName"] == listing["name"]
    for cpu in ["amd64", "arm64"]:
        inspect = [programs.debian("skopeo"), "--override-arch", cpu, "inspect"]
        found = json.loads(programs.run([*inspect, f"oci-archive:{packages}/dealer.oci.tar"]))
        assert [found["Architecture"], found["Labels"]["io.modelcontextprotocol.server.name"]] == [cpu, listing["name"]]
