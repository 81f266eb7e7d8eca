"""What the properties mean. Names and defaults are those of YCSB's Client and CoreWorkload."""

import difflib
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

import pydantic
from pydantic import BeforeValidator, Field

from xpsim.engine.workload import MIB, Memory
from xpsim.formats.errors import InputError
from xpsim.formats.units import format_size, parse_time, quoted, suggestion
from xpsim.formats.yamlfile import first_fault
from xpsim.workloads.trace.files import MAX_THREADS
from xpsim.workloads.ycsb.properties import Property

MAX_COUNT = 2**31 - 1
"""YCSB keeps counts and key numbers in Java's int."""
MAX_RECORD_BYTES = MIB
MAX_SCAN_BYTES = 16 * MIB
MAX_SCAN_LENGTH = 10_000

_WITHOUT_EFFECT = {
    *("table", "fieldnameprefix", "zeropadding", "readallfieldsbyname", "dataintegrity", "db"),
    *("status", "status.interval", "label", "exporter", "exportfile", "measurementtype"),
    *("histogram.buckets", "timeseries.granularity", "core_workload_insertion_retry_limit"),
    "core_workload_insertion_retry_interval",
}
"""YCSB's properties that change no access of a store."""


def _flag(text: str) -> bool:
    # YCSB silently takes any other word, such as "yes", for false.
    if text.lower() not in ("true", "false"):
        raise ValueError(f"expected true or false, not {quoted(text)}")
    return text.lower() == "true"


Count = Annotated[int, Field(ge=0, le=MAX_COUNT)]
Length = Annotated[int, Field(ge=1, le=MAX_RECORD_BYTES)]
ScanLength = Annotated[int, Field(ge=1, le=MAX_SCAN_LENGTH)]
Weight = Annotated[float, Field(ge=0, le=100)]
Share = Annotated[float, Field(ge=0, le=1)]
Flag = Annotated[bool, BeforeValidator(_flag)]
Percents = Annotated[
    tuple[Annotated[float, Field(ge=0, le=100)], ...], BeforeValidator(lambda text: text.split(","))
]
Time = Annotated[
    float, Field(le=1e7), BeforeValidator(lambda text: parse_time(text, "xpsim.worktime"))
]


class Config(pydantic.BaseModel, frozen=True, allow_inf_nan=False):
    """One run of YCSB's client, on one store."""

    workload: Literal[
        "site.ycsb.workloads.CoreWorkload", "com.yahoo.ycsb.workloads.CoreWorkload"
    ] = "site.ycsb.workloads.CoreWorkload"
    dotransactions: Flag = True
    threadcount: Annotated[int, Field(ge=1, le=MAX_THREADS)] = 1
    recordcount: Annotated[int, Field(ge=1, le=MAX_COUNT)]
    operationcount: Count = 0
    maxexecutiontime: Count = 0
    insertstart: Count = 0
    insertcount: Annotated[int, Field(ge=1)] | None = None
    insertorder: Literal["hashed", "ordered"] = "hashed"

    fieldcount: Length = 10
    fieldlength: Length = 100
    minfieldlength: Length = 1
    fieldlengthdistribution: Literal["constant", "uniform", "zipfian"] = "constant"
    readallfields: Flag = True
    writeallfields: Flag = False

    readproportion: Weight = 0.95
    updateproportion: Weight = 0.05
    insertproportion: Weight = 0
    scanproportion: Weight = 0
    readmodifywriteproportion: Weight = 0

    requestdistribution: Literal[
        "uniform", "zipfian", "latest", "hotspot", "exponential", "sequential"
    ] = "uniform"
    hotspotdatafraction: Share = 0.2
    hotspotopnfraction: Share = 0.8
    exponential_percentile: float = Field(95, ge=0.001, lt=100, alias="exponential.percentile")
    exponential_frac: float = Field(0.8571428571, ge=1e-9, le=1e3, alias="exponential.frac")
    minscanlength: ScanLength = 1
    maxscanlength: ScanLength = 1000
    scanlengthdistribution: Literal["uniform", "zipfian"] = "uniform"
    percentiles: Percents = Field((50, 95, 99), max_length=100, alias="hdrhistogram.percentiles")

    store: Literal["btree", "hash", "lsm"] = Field("btree", alias="xpsim.store")
    index: Memory = Field("pmem", alias="xpsim.index")
    data: Memory = Field("pmem", alias="xpsim.data")
    log: Memory = Field("pmem", alias="xpsim.log")
    filters: Flag = Field(True, alias="xpsim.filters")
    work_ns: Time = Field(0, alias="xpsim.worktime")

    @property
    def key_count(self) -> int:
        """How many of the loaded records, from `insertstart`, this client uses."""
        return self.insertcount or self.recordcount - self.insertstart

    @property
    def operations(self) -> int:
        """How many the client runs, unless its time is up before. 0: no limit."""
        return self.operationcount if self.dotransactions else self.key_count

    @property
    def threads(self) -> int:
        """YCSB starts no thread that would have nothing to do."""
        return min(self.threadcount, self.operations or MAX_THREADS)

    @property
    def weights(self) -> tuple[float, ...]:
        """Of reads, updates, inserts, scans and read-modify-writes. Only their ratios count."""
        if not self.dotransactions:
            return 0, 0, 1, 0, 0
        return (
            *(self.readproportion, self.updateproportion, self.insertproportion),
            *(self.scanproportion, self.readmodifywriteproportion),
        )


_NAMES = [field.alias or name for name, field in Config.model_fields.items()]


def configure(properties: Mapping[str, Property], origin: str) -> tuple[Config, list[str]]:
    """The run, and warnings of what it leaves out. An error with no line names `origin`."""

    def place(name: object) -> str:
        return properties[str(name)].place if name in properties else origin

    try:
        config = Config.model_validate({name: each.value for name, each in properties.items()})
    except pydantic.ValidationError as error:
        (name, *_), cause = first_fault(error)
        raise InputError(f"{place(name)}: {cause}") from None
    for name, cause in _conflicts(config):
        raise InputError(f"{place(name)}: {cause}")
    unknown = [name for name in properties if name not in (*_NAMES, *_WITHOUT_EFFECT)]
    for name in (name for name in unknown if name.lower().startswith("xpsim.")):
        own = [each for each in _NAMES if each.startswith("xpsim.")]
        raise InputError(f"{place(name)}: unknown property {quoted(name)}; {suggestion(name, own)}")
    notes = [f"{place(name)}: {quoted(name)} is ignored{_likely(name)}" for name in unknown[:20]]
    if unknown[20:]:
        notes.append(f"{origin}: {len(unknown[20:])} more properties are ignored")
    if config.fieldlengthdistribution != "constant":
        notes.append(f"{place('fieldlengthdistribution')}: every field gets the mean length")
    return config, notes


def _likely(name: str) -> str:
    close = difflib.get_close_matches(name.lower(), _NAMES, n=1, cutoff=0.8)
    return f"; did you mean {close[0]!r}?" if close else ""


def _conflicts(config: Config) -> Iterator[tuple[str, str]]:
    """What cannot run although each value is sound, with the property that is to blame."""
    if not 0 < config.key_count <= config.recordcount - config.insertstart:
        name = "insertcount" if config.insertcount else "insertstart"
        yield name, f"{name} goes past the last record; expected keys below recordcount"
    if not config.operations and not config.maxexecutiontime:
        yield "operationcount", "the run never ends; expected operationcount or maxexecutiontime"
    if not any(config.weights):
        yield "readproportion", "all proportions are 0; expected one above 0"
    if config.fieldlengthdistribution != "constant" and config.minfieldlength > config.fieldlength:
        yield "minfieldlength", "minfieldlength is above fieldlength; expected at most that"
    if (record := config.fieldcount * config.fieldlength) > MAX_RECORD_BYTES:
        limit = format_size(MAX_RECORD_BYTES)
        yield "fieldlength", f"a record has {format_size(record)}; the limit is {limit}"
    if config.dotransactions and config.scanproportion:
        if config.store == "hash":
            yield "scanproportion", "a hash table cannot scan; expected xpsim.store=btree or lsm"
        if config.minscanlength > config.maxscanlength:
            yield "minscanlength", "minscanlength is above maxscanlength; expected at most that"
        if (scan := record * config.maxscanlength) > MAX_SCAN_BYTES:
            limit = format_size(MAX_SCAN_BYTES)
            yield "maxscanlength", f"a scan reads up to {format_size(scan)}; the limit is {limit}"
