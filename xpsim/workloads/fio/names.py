"""The names that fio 3.33 takes for a job's options, whether xpsim models them or not."""

# Those of its profiles, such as `threads`, are among them: fio takes them in any job.
_OF_ANY_ENGINE = """
    allow_file_create allow_mounted_write allrandrepeat atomic ba block block_error_percentiles
    blocksize_unaligned bs bs_is_seq_rand bs_unaligned bsrange bssplit buffer_compress_chunk
    buffer_compress_percentage buffer_pattern buffered bwavgtime cgroup cgroup_nodelete
    cgroup_weight clat_percentiles clocksource continue_on_error cpumask cpus_allowed
    cpus_allowed_policy create_fsync create_on_open create_only create_serialize dedupe_global
    dedupe_mode dedupe_percentage dedupe_working_set_percentage description device-names dir direct
    directory disable_bw disable_bw_measurement disable_clat disable_lat disable_slat disk_util
    do_verify end_fsync error_dump exec_postrun exec_prerun exit_what exitall exitall_on_error
    experimental_verify fadvise_hint fallocate fdatasync file_append file_service_type filename
    filename_format filesize fill_device fill_fs flow flow_id flow_sleep flow_watermark fsync
    fsync_on_close gid group_reporting gtod_cpu gtod_reduce hugepage-size ignore_error
    ignore_zone_limits invalidate io_size io_submit_mode iodepth iodepth_batch
    iodepth_batch_complete iodepth_batch_complete_max iodepth_batch_complete_min
    iodepth_batch_submit iodepth_low ioengine iomem iomem_align iopsavgtime ioscheduler
    job_max_open_zones kb_base large-block-op-kbytes lat_percentiles latency_percentile latency_run
    latency_target latency_window load lockfile lockmem log_alternate_epoch
    log_alternate_epoch_clock_id log_avg_msec log_compression log_compression_cpus log_entries
    log_hist_coarseness log_hist_msec log_max_value log_offset log_prio log_store_compressed
    log_unix_epoch loops max_latency max_open_zones mem mem_align merge_blktrace_file
    merge_blktrace_iters merge_blktrace_scalars name new_group nice norandommap nrfiles
    numa_cpu_nodes numa_mem_policy number_ios numjobs numruns offset offset_align offset_increment
    opendir openfiles overwrite per_job_logs percentage_random percentile_list pre_read prep prio
    prioclass profile ramp_time random_distribution random_generator randrepeat randseed rate
    rate_cycle rate_ignore_thinktime rate_iops rate_iops_min rate_min rate_process ratecycle ratemin
    read-req-num-512-blocks read_beyond_wp read_iolog read_iolog_chunked refill_buffers replay_align
    replay_no_stall replay_redirect replay_scale replay_skip replay_time_scale runtime rw
    rw_sequencer rwmixread rwmixwrite scramble_buffers serialize_overlap significant_figures size
    slat_percentiles softrandommap ss ss_dur ss_ramp startdelay stats steadystate
    steadystate_duration steadystate_ramp_time stonewall sync sync_file_range test-duration
    thinktime thinktime_blocks thinktime_blocks_type thinktime_iotime thinktime_spin thread threads
    threads-per-queue time_based trim_backlog trim_backlog_batch trim_percentage trim_verify_zero
    uid unified_rw_reporting unique_filename unit_base unlink unlink_each_loop verify verify_async
    verify_async_cpus verify_backlog verify_backlog_batch verify_dump verify_fatal verify_interval
    verify_offset verify_only verify_pattern verify_state_load verify_state_save verifysort
    verifysort_nr wait_for write_barrier write_bw_log write_hint write_hist_log write_iolog
    write_iops_log write_lat_log zero_buffers zone_reset_frequency zone_reset_threshold zonecapacity
    zonemode zonerange zonesize zoneskip
"""
_PRIORITIES = "cmdprio cmdprio_bssplit cmdprio_class cmdprio_percentage"
_OF_ENGINE = {
    "io_uring": f"{_PRIORITIES} cmd_type fixedbufs force_async hipri nonvectored nowait "
    "registerfiles sqthread_poll sqthread_poll_cpu uncached",
    "libaio": f"{_PRIORITIES} nowait userspace_reap",
    "mmap": "thp",
    "pvsync2": "hipri hipri_percentage nowait uncached",
}


def known_names(*engines: str) -> set[str]:
    """The names of any job, and those that these engines add. Without engines, those of all."""
    own = (_OF_ENGINE.get(engine.lower(), "") for engine in engines or _OF_ENGINE)
    return set(" ".join([_OF_ANY_ENGINE, *own]).split())
