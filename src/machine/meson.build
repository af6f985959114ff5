core_sources += files(
  'arch_choice.c',
  'driver_query.c',
  'gpu_kits.c',
  'helper.c',
  'helper_cuda.c',
  'helper_nvml.c',
  'described.c',
  'machine.c',
  'node_groups.c',
  'probe.c',
  'probe_amd.c',
  'probe_nvidia.c',
  'probe_tegra.c',
  'saved.c',
  'target.c',
  'target_spec.c',
  'visibility.c',
  'visibility_rocm.c',
  'slurm/client.c',
  'slurm/jobs.c',
  'slurm/nodes.c',
  os_layer == 'windows' ? 'slurm/without_survey.c' : 'slurm/survey.c',
  'slurm/survey_answer.c',
)

# The library finds the executable from its own folder.
bindir = get_option('prefix') / get_option('bindir')
bindir_from_libdir = run_command(
  find_program('python3'),
  ['-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))'],
  [bindir, get_option('prefix') / get_option('libdir')],
  check: true,
).stdout().strip()
configure_file(
  output: 'installation.h',
  configuration: {
    'TORCHREADY_BINDIR': '"@0@"'.format(bindir),
    'TORCHREADY_BINDIR_FROM_LIBDIR': '"@0@"'.format(bindir_from_libdir),
  },
)
