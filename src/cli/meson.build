cli_sources = files(
  'arch.c',
  'catalog.c',
  'check.c',
  'command.c',
  'commands.c',
  'completion.c',
  'completions.c',
  'diff.c',
  'explain.c',
  'fix_environment.c',
  'help.c',
  'inspect.c',
  'main.c',
  'man.c',
  'man_page.c',
  'online.c',
  'pick.c',
  'probe.c',
  'selection.c',
  'targets.c',
)
if os_layer == 'windows'
  cli_sources += files('without_build.c')
else
  cli_sources += extension_sources + files('build.c', 'build_wrapped.c', 'cache.c')
endif
if is_linux
  cli_sources += bundle_sources + forkcheck_sources + files(
    'bundle.c',
    'bundle_build.c',
    'bundle_fetch.c',
    'bundle_plan.c',
    'bundle_prefix.c',
    'forkcheck.c',
  )
else
  cli_sources += files('without_linux.c')
endif

completion_scripts = files('shells/bash.bash', 'shells/zsh.zsh', 'shells/fish.fish')
cli_sources += custom_target(
  'shells',
  input: completion_scripts,
  output: 'shells.c',
  command: [find_program('../../scripts/embed_files.py'), '@OUTPUT@', 'cli/completion.h', '@INPUT@'],
)

# The C library runs `check` as the executable does.
check_command_sources = files('check.c', 'command.c', 'online.c', 'selection.c')
