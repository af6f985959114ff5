# fuzz_NAME.c. `make fuzz` builds them, with clang.
fuzz_targets = [
  'easyconfig',
  'elf',
  'fatbin',
  'inputs',
  'json',
  'listings',
  'packaging',
  'pe',
  'requirements',
  'slice',
  'specs',
  'toml',
  'zip',
]
fuzzers = []
foreach name : fuzz_targets
  fuzzers += executable(
    'fuzz_' + name,
    ['harness.c', 'fuzz_@0@.c'.format(name)] + (name == 'slice' ? syntax_sources : []),
    dependencies: core,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
alias_target('fuzzers', fuzzers)
