nci_sources += files(
  'binding.c',
  'freeze.c',
  'sampler.c',
  'value_io.c',
  'watch.c',
)
