core_sources += files('cache_root.c', 'env.c', 'file.c', 'file_text.c', 'glob.c', 'path.c', 'process.c')
program_resources = []
if os_layer == 'windows'
  core_sources += files(
    'windows/file.c',
    'windows/file_change.c',
    'windows/lock.c',
    'windows/open_file.c',
    'windows/path.c',
    'windows/process.c',
    'windows/spawn.c',
    'windows/stream.c',
    'windows/system.c',
  )
  core_dependencies += cc.find_library('bcrypt')
  program_resources += import('windows').compile_resources(
    'windows/program.rc',
    depend_files: 'windows/program.manifest',
    include_directories: include_directories('windows'),
  )
  subdir_done()
endif

core_sources += files(
  'posix/background.c',
  'posix/clock.c',
  'posix/env.c',
  'posix/file.c',
  'posix/file_change.c',
  'posix/file_status.c',
  'posix/foreground.c',
  'posix/library.c',
  'posix/lock.c',
  'posix/open_file.c',
  'posix/partial_file.c',
  'posix/path.c',
  'posix/process.c',
  'posix/resources.c',
  'posix/spawn.c',
  'posix/spawn_tied.c',
  'posix/stream.c',
  'posix/supervised.c',
  'posix/system.c',
  'posix/temporary.c',
  'posix/text.c',
  'posix/tree.c',
  'posix/workers.c',
)
if os_layer == 'linux'
  core_sources += files('linux/kernel.c', 'linux/library.c')
else
  core_sources += files('posix/plain_kernel.c', 'posix/plain_library.c')
endif
if host_machine.system() == 'darwin'
  core_sources += files('posix/sha256_apple.c')
  core_dependencies += cc.find_library('iconv')
else
  core_sources += files('posix/sha256_libmd.c')
  core_dependencies += [libraries['libmd'], cc.find_library('dl', required: false), dependency('iconv')]
endif
