"""What CPack makes works outside the build. scripts/check-installs covers the slower ways."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
MAIN_JOB = "printf '3\\n1\\n3\\n' | {} sort -u"


def write_consumer(folder):
    page = (ROOT / "docs/library.md").read_text()
    folder.mkdir()
    for name, language in (("CMakeLists.txt", "cmake"), ("main.cpp", "cpp")):
        (folder / name).write_text(re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1])


def test_the_tarball_serves_the_command_and_a_cmake_project(build, shell, tmp_path):
    shell(f"cpack --config '{build}/CPackConfig.cmake' -G TGZ")
    shell("mkdir root; tar xf *.tar.gz -C root --strip-components=1")
    assert shell(MAIN_JOB.format("root/bin/bitsieve")) == "1\n3\n"
    assert "/root/" in shell("ldd root/bin/bitsieve | grep libtbb")
    write_consumer(tmp_path / "app")
    shell("cmake -S app -B app/build -DCMAKE_PREFIX_PATH=$PWD/root && cmake --build app/build")
    assert shell("app/build/app") == "3 distinct, 1 shared, 1 0\n"


def test_the_deb_has_its_dependencies_man_page_and_completion(build, shell):
    shell(f"cpack --config '{build}/CPackConfig.cmake' -G DEB; dpkg-deb -x *.deb root")
    assert shell(MAIN_JOB.format("root/usr/bin/bitsieve")) == "1\n3\n"
    assert "libtbb" in shell("dpkg-deb -f *.deb Depends")
    assert "libtbb" not in shell("dpkg-deb -c *.deb")
    assert "\\-\\-column" in shell("cat root/usr/share/man/man1/bitsieve.1")
    completion = "source root/usr/share/bash-completion/completions/bitsieve"
    assert (
        shell(
            completion
            + '; COMP_WORDS=(bitsieve de) COMP_CWORD=1; _bitsieve; echo "${COMPREPLY[@]}"'
        )
        == "dedup devices\n"
    )
