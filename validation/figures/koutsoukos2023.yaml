format: 1
paper: Koutsoukos et al., PVLDB 2023
citation: >-
  Koutsoukos, Bhartia, Friedman, Klimovic and Alonso, "NVM: Is it Not Very Meaningful for
  Databases?", PVLDB 16(10), 2023. The printed values are theirs.
count: {fig: 12, table: 7}

named:
  table3: {title: "Latency of DRAM and Optane, without the SSD", finding: koutsoukos2023-latency}
  table4: {title: "Bandwidth of DRAM and Optane, without the SSD", finding: koutsoukos2023-bandwidth}

not_reproduced:
  fig1: It is a diagram of the server.
  fig2: It times TPC-H on database engines and an SSD, which xpsim does not simulate.
  fig3: >-
    It shows the DRAM traffic of PostgreSQL, which xpsim does not simulate. The finding
    koutsoukos2023-memory-mode tests its claim on a stand-in.
  fig4: It times a query on PostgreSQL and an SSD, which xpsim does not simulate.
  fig5: &tpcc It measures TPC-C on database engines, which xpsim does not simulate.
  fig6: *tpcc
  fig7: >-
    It measures TPC-C on MySQL, which xpsim does not simulate. The finding
    koutsoukos2023-write-threads tests its claim on the I/O alone.
  fig8: *tpcc
  fig9: *tpcc
  fig10: *tpcc
  fig11: >-
    It measures YCSB on RocksDB, which xpsim does not simulate. The finding koutsoukos2023-ycsb tests
    its claims about throughput on a stand-in.
  fig12: It sets RocksDB's write latency on Optane against that on an SSD, which xpsim does not simulate.
  table1: It is a survey of other papers.
  table2: It describes the server.
  table5: *tpcc
  table6: >-
    It measures TPC-C on MySQL, which xpsim does not simulate. The finding koutsoukos2023-block-size
    tests its claim on the I/O alone.
  table7: >-
    It measures TPC-C on PostgreSQL, which xpsim does not simulate. The finding
    koutsoukos2023-interleaving tests its claim on the I/O alone.
