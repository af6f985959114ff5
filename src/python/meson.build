core_sources += files(
  'discover.c',
  'python_install.c',
  'sys_path.c',
  'traceback.c', 'windows_install.c',
)
