"""pi's packages, of which piso takes the skills and the prompts."""

import json
import subprocess


def make_package(piso, folder, *names, manifest=None):
    for name in names:
        piso.write(folder / f"skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: About {name}\n---\nBody")
        piso.write(folder / f"prompts/{name}.md", f"The prompt {name}")
    if manifest:
        piso.write(folder / "package.json", {"pi": manifest})
    return folder


def commands(piso, *arguments):
    rpc = piso.rpc(*arguments)
    listed = rpc.call("get_commands")["commands"]
    rpc.close()
    return {command["name"] for command in listed if command["source"] != "extension"} - {"skill:piso-plugins"}


def test_packages_that_pi_has_installed_load_with_their_filters(piso, model):
    make_package(piso, piso.agent_dir / "npm/node_modules/@a/b", "one", "two")
    manifest = {"prompts": ["./prompts/*.md", "!prompts/four.md"], "extensions": ["a.ts"]}
    coded = make_package(piso, piso.agent_dir / "git/host.test/me/repo", "three", "four", manifest=manifest)
    piso.write(coded / "a.ts", "")
    make_package(piso, piso.project / ".pi/own", "five")
    piso.write(".pi/settings.json", {"packages": [{"source": "./own", "skills": []}]})
    piso.settings(
        packages=[
            {"source": "npm:@a/b@1.0.0", "skills": ["!skills/two"], "prompts": ["prompts/two.md"]},
            "git:git@host.test:me/repo.git@v1",
            "npm:absent",
        ]
    )
    assert commands(piso) == {"skill:one", "two", "three"}
    assert commands(piso, "--approve") == {"skill:one", "two", "three", "five"}
    assert "git:git@host.test:me/repo.git@v1, npm:absent\n" in piso.run("doctor", code=None).stdout


def test_a_folder_and_a_repository_are_installed_and_removed(piso, model):
    folder = make_package(piso, piso.project / "kit", "one")
    piso.run("install", "kit")
    piso.run("install", "./kit")
    assert piso.settings()["packages"] == [str(folder)]
    piso.run("-p", "/one")
    assert model.last.texts("user") == ["The prompt one"]
    piso.run("remove", "kit")

    source = f"git:file://{folder}"
    piso.write(folder / "extensions/a.ts", "")
    for name in ("one", "two"):
        make_package(piso, folder, name)
        script = "git init -q && git add . && git -c user.name=t -c user.email=t@localhost commit -qm more"
        subprocess.run(["sh", "-c", script], cwd=folder, env=piso.env, check=True)
        assert "cannot run" in piso.run("install", source).stdout
    assert piso.settings()["packages"] == [{"source": source, "extensions": []}]
    assert commands(piso) == {"one", "two", "skill:one", "skill:two"}


def test_npm_installs_a_package_without_its_scripts(piso):
    npm = piso.write(piso.root / "bin/npm", f'#!/bin/sh\necho "$@" > {piso.root}/asked\n')
    npm.chmod(0o755)
    piso.env["PATH"] = f"{npm.parent}:{piso.env['PATH']}"
    assert "has no skills or prompts" in piso.run("install", "npm:kit@2", code=1).stderr
    make_package(piso, piso.agent_dir / "npm/node_modules/kit", "one")
    piso.run("install", "npm:kit@2")
    asked = f"install --ignore-scripts --legacy-peer-deps --prefix {piso.agent_dir}/npm -- kit@2\n"
    assert (piso.root / "asked").read_text() == asked
    assert json.loads((piso.agent_dir / "settings.json").read_text()) == {"packages": ["npm:kit@2"]}
