nci_sources += files(
  'blocks.c',
  'capture.c',
  'cartridge_game_boy.c',
  'cartridge_game_boy_advance.c',
  'cartridge_super_nes.c',
  'game.c',
  'memory.c',
  'probe.c',
  'ram_regions.c',
  'regions.c',
  'running.c',
  'unreached.c',
)
