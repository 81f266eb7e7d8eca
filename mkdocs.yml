site_name: xpsim
site_description: A simulator of Optane persistent memory and of designs like it
site_dir: build/site
use_directory_urls: false # The built site also opens from the disk, though without its search.
exclude_docs: |
  *.py
  *.pyc

theme:
  name: material
  font: false
  icon: {logo: material/memory}
  palette: {primary: blue grey, accent: blue}
  features: [navigation.sections, navigation.tabs, navigation.footer, search.highlight]
extra_css: [style.css]
plugins: [search]

markdown_extensions:
  - tables
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.superfences

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start:
      - Overview: index.md
      - install.md
      - tutorial.md
      - optane.md
  - Guides:
      - guides/papers.md
      - guides/benchmarks.md
      - guides/own-program.md
      - guides/designing.md
      - guides/hosts.md
      - guides/trust.md
  - Reference:
      - Contents: reference/index.md
      - Look-up:
          - reference/commands.md
          - reference/conventions.md
          - reference/results.md
          - reference/counters.md
          - reference/machines.md
          - reference/parameters.md
          - reference/policies.md
          - reference/python.md
      - Workloads:
          - reference/workloads.md
          - reference/sweep.md
          - reference/loaded-latency.md
          - reference/fio.md
          - reference/perma-bench.md
          - reference/ycsb.md
          - reference/ssb.md
          - reference/traces.md
          - reference/profile.md
          - reference/record.md
          - reference/data-structures.md
      - Studies:
          - reference/findings.md
          - reference/figures.md
          - reference/finding-files.md
          - reference/explore.md
          - reference/ensemble.md
          - reference/expressions.md
          - reference/perfetto.md
          - reference/clusters.md
      - The model:
          - reference/model.md
          - reference/sampling.md
          - reference/speed.md
          - reference/sockets.md
          - reference/memory-mode.md
          - reference/cxl.md
          - reference/tiering.md
          - reference/costs.md
      - Hosts:
          - reference/hosts.md
          - reference/gem5.md
          - reference/ramulator2.md
          - reference/sst.md
      - Fitting:
          - reference/measurements.md
          - reference/own-server.md
          - reference/calibration.md
  - accuracy.md
  - contributing.md
