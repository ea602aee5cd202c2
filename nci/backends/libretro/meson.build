nci_sources += files(
  'backend.c',
  'battery.c',
  'binding_codec.c',
  'channel.c',
  'check.c',
  'client.c',
  'controls.c',
  'cores.c',
  'games.c',
  'judge.c',
  'launch.c',
  'link.c',
  'memory.c',
  'run_codec.c',
  'share.c',
  'shared_memory.c',
  'slot_folder.c',
  'slots.c',
  'standing.c',
  'states.c',
  'video.c',
)
lr_content_sources = files(
  'rom.c',
  'unzip.c',
)
subdir('host')

# Debian keeps its cores under this name, whatever our own prefix is. Elsewhere it is empty.
multiarch = run_command(cc.cmd_array(), '-print-multiarch', check: false).stdout().strip()
host_folder = get_option('prefix') / get_option('libexecdir') / 'emufs'
lr_flags = ['-DMULTIARCH="@0@"'.format(multiarch), '-DLR_HOST_FOLDER="@0@"'.format(host_folder)]
if not builtin
  lr_flags += '-DBUILTIN_CURE="@0@"'.format(builtin_cure)
endif
