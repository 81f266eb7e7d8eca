"""`xpsim loaded-latency`."""

from pathlib import Path
from typing import Annotated, Any

from xpsim.cli import destinations, output, why
from xpsim.cli.arguments import Ensemble, Far, MemoryName, flag, option
from xpsim.cli.options import CsvFile, JsonFile, Options, PlotFile, StoreDirectory, simulating
from xpsim.cli.perfetto import with_perfetto
from xpsim.engine.idle_keys import warn_of_unused_tiers
from xpsim.formats.mess import check_mess_shares
from xpsim.formats.units import parse_count
from xpsim.studies.loaded_latency import (
    DEFAULT_POINTS,
    DEFAULT_READS,
    LoadedLatency,
    loaded_latency,
)

_FOR_MESS = range(100, -1, -10)
_READS = "Percentages of reads, a curve for each.  [default: 100,67,50; with --mess every tenth]"
_MESS = "Write the curves that the Mess simulator reads."


@simulating
@with_perfetto
def command(
    options: Options,
    reads: Annotated[str | None, option("100,67,50", _READS)] = None,
    points: Annotated[int, option(None, "Loads on each curve.")] = DEFAULT_POINTS,
    threads: Annotated[
        int | None, option(None, "With the one that chases.  [default: a socket's cores]")
    ] = None,
    region: Annotated[
        str | None, option("SIZE", "Bytes of each array.  [default: 1G, if that fits]")
    ] = None,
    non_temporal: Annotated[bool, flag("--non-temporal", "All stores bypass the caches.")] = False,
    memory: MemoryName = "pmem",
    far: Far = False,
    ensemble: Ensemble = False,
    explain: why.Flag = False,
    csv: CsvFile = None,
    json: JsonFile = None,
    plot: PlotFile = None,
    mess: Annotated[Path | None, option("DIR", _MESS, parser=destinations.folder)] = None,
    store: StoreDirectory = None,
) -> None:
    """Draw latency against bandwidth, as Intel MLC and Mess do."""
    percents = list(_FOR_MESS if mess else DEFAULT_READS)
    if reads is not None:
        percents = [parse_count(word, "--reads") for word in reads.split(",")]
    if mess:
        check_mess_shares(percents)
    chosen: Any = memory.lower()
    machine = options.machine(ensemble=ensemble)
    with options.runner(store=store) as runner:
        result = loaded_latency(
            percents,
            points=points,
            threads=threads,
            region=region,
            non_temporal=non_temporal,
            memory=chosen,
            far=far,
            machine=machine,
            ensemble=ensemble,
            runner=runner,
        )
    warn_of_unused_tiers([machine], (run.counters for run in result.results))
    output.save(result, csv=csv, json=json, plot=plot, mess=mess)
    _show(result, ensemble)
    named = list(zip(result.names, result.results, strict=True))
    why.show(named if explain else named[points - 1 :: points], explain)
    output.wrote(csv, json, plot, mess)


def _show(result: LoadedLatency, ensemble: bool) -> None:
    columns = why.with_ends({"read_percent": "reads %", "bandwidth_gb_s": "GB/s"}, result.rows)
    latency = len(columns)
    columns["latency_ns"] = "latency ns"
    columns |= {"latency_low_ns": "low", "latency_high_ns": "high"} if ensemble else {}
    columns |= why.columns(result.rows)
    errors = [row["relative_error"] for row in result.rows]
    cells = ([row[name] for name in columns] for row in result.rows)
    why.table(list(columns.values()), cells, {latency: errors}, result.title)
    why.legend(errors, "the latency or the bandwidth, whichever is less sure")
    why.range_legend(result.rows)
