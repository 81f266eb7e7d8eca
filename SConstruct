"""The one build description. `scons -h` lists the targets."""

import hashlib
import json
import os
import shlex
import shutil
import sys
import sysconfig
from pathlib import Path

# Each of these imports what Export() below names, and builds under build/<its folder>.
SCONSCRIPTS = [
    "recorder/SConscript",
    "tests/fuzz/SConscript",
    "hosts/SConscript",
]

# Hosts bring their own cores and workloads, so the library holds only what lies behind MemorySystem.
FRONT_FOLDERS = ("cpu", "drivers")
# Every access passes through these. Compiled as one file they inline into each other, which gains
# what link-time optimisation would, with any compiler and linker.
HOT_FOLDERS = ("media", "dimm", "controller", "system", "cpu", "links")
HOT_FILES = ("sampled/generator.cpp", "sampled/walk.cpp", "sampled/run.cpp")

Help("""
scons              the Python module xpsim/_core, for the interpreter that runs SCons
scons library      build/libxpsim.a, the memory system, for hosts and C++ programs
scons model-tests  build/model-tests, the GoogleTests under ASan and UBSan
scons ramulator2   build/ramulator2/, the adapter for the Ramulator tree in XPSIM_RAMULATOR2
scons sst          build/sst/libxpsim.so, the adapter for the SST prefix in XPSIM_SST
scons compile_commands.json

CXX, CXXFLAGS and LDFLAGS come from the environment. ccache is used if it is on the PATH.
SANITIZE=0 builds the tests without sanitizers. GTEST=DIR names GoogleTest's source folder.
""")

ROOT = Path(Dir("#").abspath)
(ROOT / "build").mkdir(exist_ok=True)
SConsignFile("build/sconsign")
SetOption("num_jobs", min(os.cpu_count() or 1, 8))

tools = ["cc", "c++", "ar", "link", "textfile", "compilation_db"]
base = Environment(ENV=dict(os.environ), tools=tools)
base.Replace(CC=os.environ.get("CC", "cc"), CXX=os.environ.get("CXX", "c++"))
base.Append(
    CPPPATH=["#model"],
    # Fused multiply-adds would make a seed's results depend on the processor.
    CCFLAGS=["-Wall", "-Wextra", "-fPIC", "-fvisibility=hidden", "-ffp-contract=off"],
    CXXFLAGS=["-std=c++17", *shlex.split(os.environ.get("CXXFLAGS", ""))],
    LINKFLAGS=shlex.split(os.environ.get("LDFLAGS", "")),
)
if shutil.which("ccache"):
    for command in ("CCCOM", "CXXCOM", "SHCCCOM", "SHCXXCOM"):
        base[command] = "$( ccache $) " + base[command]
if not ARGUMENTS.get("VERBOSE"):
    for command in ("CC", "CXX", "SHCC", "SHCXX"):
        base[f"{command}COMSTR"] = "Compiling $SOURCE"
    for command in ("AR", "RANLIB", "LINK", "SHLINK", "LDMODULE"):
        base[f"{command}COMSTR"] = "Linking $TARGET"

release = base.Clone(VARIANT="release")
release.Append(CCFLAGS=["-O3"], CPPDEFINES=["NDEBUG"])

sanitized = base.Clone(VARIANT="sanitized")
# Optimising the tests would take longer than running them does.
sanitized.Append(CCFLAGS=["-O0", "-g1"], CPPDEFINES=["_GLIBCXX_ASSERTIONS"], LIBS=["dl"])
sanitized.Append(LINKFLAGS=["-pthread"])
if ARGUMENTS.get("SANITIZE") != "0":
    flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    sanitized.Append(CCFLAGS=[*flags, "-fno-omit-frame-pointer"], LINKFLAGS=flags)

machines = json.dumps(str(ROOT / "calibration" / "machines"), ensure_ascii=False)
machine_dir = base.Textfile("#build/machine_dir.h", [f"#define XPSIM_MACHINE_DIR {machines}", ""])


def sources(folder):
    """The C++ files at any depth of a folder, relative to the checkout."""
    return sorted(path.relative_to(ROOT) for path in (ROOT / folder).rglob("*.cpp"))


MODEL = [source for source in sources("model") if source.parts[1] != "bindings"]


def compiled(env, source):
    """One object file, under build/<variant>."""
    target = f"#build/$VARIANT/{source.with_suffix('.o')}"
    if source.name == "machine_file.cpp":
        # Only this file depends on where the checkout is.
        env = env.Clone()
        env.Append(CCFLAGS=["-include", machine_dir[0]])
        return Depends(env.Object(target, f"#{source}"), machine_dir)
    return env.Object(target, f"#{source}")


def joined(env, name, files):
    """One object file of several sources. Most of a compiler's time goes into their headers."""
    includes = [f'#include "../{source}"  // NOLINT' for source in files]
    unit = env.Textfile(f"#build/{name}.cpp", [*includes, ""])
    Depends("#compile_commands.json", unit)  # clang-tidy reads it.
    return env.Object(unit)


def by_folder(env, files):
    """One object file for each folder."""
    alone = [source for source in files if source.name == "machine_file.cpp"]
    folders = {}
    for source in (source for source in files if source not in alone):
        folders.setdefault("_".join(source.parent.parts), []).append(source)
    units = [joined(env, f"{env['VARIANT']}/{name}", files) for name, files in folders.items()]
    return units + [compiled(env, source) for source in alone]


def model_objects(env):
    """The whole model with the flags of `env`."""
    return by_folder(env, MODEL)


def release_objects():
    """The optimised objects of the library, and those of the whole model."""
    # Nothing calls a policy by name, so a linker would leave it out of a program, were it not in
    # the same object as the catalogue.
    named = [s for s in MODEL if s.parts[1] == "policies" or s.name == "catalogue.cpp"]
    hot = [s for s in MODEL if s.parts[1] in HOT_FOLDERS or any(map(s.match, HOT_FILES))]
    rest = [s for s in MODEL if s not in hot + named]
    front = [s for s in MODEL if s.parts[1] in FRONT_FOLDERS]
    behind = by_folder(release, [s for s in rest if s not in front])
    behind += joined(release, "policies", named)
    library = behind + joined(release, "memory_path", [s for s in hot if s not in front])
    drivers = by_folder(release, [s for s in rest if s in front])
    return library, joined(release, "hot_path", hot) + behind + drivers


def source_digest(env):
    """An object that names the model's code and flags, so that stored results go with them."""
    digest = hashlib.sha256(env.subst("$CCFLAGS $CXXFLAGS").encode())
    for path in sorted((ROOT / "model").rglob("*")):
        if path.suffix in (".cpp", ".h", ".def") and path.is_file():
            digest.update(f"{path.relative_to(ROOT)}\0".encode() + path.read_bytes())
    code = f'namespace xpsim {{ const char* source_digest() {{ return "{digest.hexdigest()}"; }} }}'
    return env.Object(env.Textfile("#build/source_digest.cpp", [code, ""]))


def python_module(model):
    """The bindings, built in place so that a checkout can be imported."""
    import pybind11

    env = release.Clone()
    for folder in (pybind11.get_include(), sysconfig.get_path("include")):
        env.Append(CCFLAGS=["-isystem", folder])
    # The bindings are not on the hot path, and compile much faster like this.
    env.Append(CCFLAGS=["-O1"], LINKFLAGS=["-shared", "-pthread"])
    if sys.platform == "darwin":
        env.Append(LINKFLAGS=["-undefined", "dynamic_lookup"])
    objects = by_folder(env, sources("model/bindings"))
    target = File("#xpsim/_core" + sysconfig.get_config_var("EXT_SUFFIX"))
    objects += model + source_digest(release)
    return env.Program(target, objects, LIBS=["dl"])


def model_tests():
    """Every test under tests/model, with an installed GoogleTest or the sources in GTEST."""
    env = sanitized.Clone()
    env.Append(CPPPATH=["#tests/model", "#hosts"])
    objects = []
    if gtest := ARGUMENTS.get("GTEST"):
        env.Append(CCFLAGS=["-isystem", f"{gtest}/include", "-isystem", gtest])
        for name in ("gtest-all", "gtest_main"):
            objects += env.Object(f"#build/gtest/{name}.o", f"{gtest}/src/{name}.cc")
    else:
        env.Append(LIBS=["gtest_main", "gtest"])
    objects += by_folder(env, sources("tests/model") + sources("hosts/common"))
    return env.Program("#build/model-tests", objects + model_objects(sanitized))


library_objects, module_objects = release_objects()
library = release.StaticLibrary("#build/xpsim", library_objects)
Alias("library", library)
Alias("model-tests", model_tests())
# Nothing here builds these objects. They list these files in compile_commands.json, for editors and
# for clang-tidy.
for source in MODEL + sources("examples") + sources("tests/policies"):
    compiled(release.Clone(VARIANT="listed"), source)
# Hosts build the library with an interpreter that may lack pybind11.
if COMMAND_LINE_TARGETS != ["library"]:
    Default(Alias("core", python_module(module_objects)))
Depends(base.CompilationDatabase("compile_commands.json"), machine_dir)

Export("release", "sanitized", "library", "model_objects")
for script in SCONSCRIPTS:
    SConscript(script, variant_dir=f"build/{Path(script).parent}", duplicate=False)
