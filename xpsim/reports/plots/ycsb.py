"""The plot of a YCSB workload."""

from matplotlib.figure import Figure

from xpsim.engine.table import grouped
from xpsim.reports.plots import canvas
from xpsim.workloads.ycsb.subject import YcsbResults


def draw(results: YcsbResults) -> Figure:
    """The mean and the percentiles of the latency of each kind of operation."""
    (row,) = results.rows
    lines = [
        line
        for line in results.document
        if line["measurement"].startswith(("Average", *"0123456789"))
    ]
    title = f"{results.names[0]}: {row['store']}, {row['operations_per_second']:,.0f} operations/s"
    drawing, (panel,) = canvas(1, 1, title, figsize=(7, 4))
    series = grouped(lines, lambda line: line["measurement"].removesuffix("Latency(us)"))
    width = 0.8 / len(series)
    for index, (name, each) in enumerate(series.items()):
        places = [at - 0.4 + (index + 0.5) * width for at in range(len(each))]
        label = name.replace("Percentile", " percentile").lower()
        panel.bar(places, [line["value"] for line in each], width, label=label)
    panel.set_xticks(range(len(each)), [line["metric"] for line in each])
    panel.set_ylabel("latency (µs)")
    panel.grid(visible=False, axis="x")
    panel.figure.legend(loc="outside lower center", ncols=4)
    return drawing
