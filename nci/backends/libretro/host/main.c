/* emufs-host: the built-in emulator's own program, which emufs and emufs-mcp start. */
#include "backends/libretro/host/keeper.h"
#include "backends/libretro/host/player.h"

#include <glib.h>
#include <stdio.h>

#define EXIT_USAGE 2

int main(int argc, char **argv)
{
    if ((argc == 2 || argc == 3) && g_str_equal(argv[1], "--keeper"))
        return keeper_main(argv[0], argv[2]);
    if (argc == 2 && g_str_equal(argv[1], "--core"))
        return player_main();
    fputs("emufs-host is a part of emufs; run emufs --game FILE MOUNTPOINT\n", stderr);
    return EXIT_USAGE;
}
