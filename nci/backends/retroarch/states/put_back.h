/* Putting the player's files back as a journal says. It can be stopped anywhere and run again. */
#pragma once

#include "backends/retroarch/states/journal.h"
#include "backends/retroarch/states/state_watch.h"

/* Undoes what we wrote, but for what the user asked for, and removes the journal. What another
 * program wrote stays. Whatever is gone from its place afterwards is among the replaced states.
 *
 * If a file can be neither put back nor kept there, the journal stays, for another try.
 *
 * `watch` has seen what happened meanwhile. It is NULL after a crash, and then times decide. */
bool ra_put_back(struct ra_journal *journal, const struct ra_places *places,
                 const struct ra_watch *watch, struct emu_error *err);
