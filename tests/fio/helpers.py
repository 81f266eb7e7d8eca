"""Job files written on the spot."""

from xpsim import Machine
from xpsim.workloads.fio.job import read_jobs
from xpsim.workloads.fio.jobfile import read_sections
from xpsim.workloads.fio.server import Server


def machine(**changes):
    """Four cores a socket. `os_dax=False` sets os.dax."""
    changes = {key.replace("_", ".", 1): value for key, value in changes.items()}
    return Machine.load(changes={"cpu.cores": 4, "cpu.threads_per_core": 2, **changes})


SERVER = Server(machine(cpu_sockets=2, pmem_dimms=1, pmem_dimm_capacity="64G", dram_capacity="16G"))


def write(folder, text, name="job.fio"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def jobs(folder, text, server=SERVER):
    return read_jobs(read_sections(write(folder, text)), server)


def section(options):
    """A job from options with spaces between."""
    return "[job]\nsize=1g\n" + options.replace(" ", "\n") + "\n"


def job(folder, options):
    return jobs(folder, section(options))[0]
