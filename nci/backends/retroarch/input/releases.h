/* Hotkey sequences as data, and how RetroArch's releases differ. */
#pragma once

#include <stdbool.h>

enum ra_step_kind {
    STEP_END,
    STEP_PRESS,  /* the keys in `value` */
    STEP_LEAD,   /* the same, but the next step takes the very next poll */
    STEP_WAIT,   /* `value` polls */
    STEP_ENSURE, /* the state in `value`, toggling the pause if need be */
};

struct ra_step {
    enum ra_step_kind kind;
    unsigned value;
};

/* For a paused game, on every release. A save and a load each run two frames. */
extern const struct ra_step ra_steps_to_advance[], ra_steps_to_save[], ra_steps_to_load[];

struct ra_release {
    unsigned major, minor; /* the first that behaves so */
    /* For a paused game, after a plain frame. It ends paused on the game's first frame. */
    const struct ra_step *reset;
    unsigned reset_presses;
    bool hears_when_paused; /* the save and slot keys, until a frame is advanced */
    bool thumbnails;        /* by default, a picture is written beside each state */
    bool sorts_by_core;     /* by default, states go in a folder named as the core */
    bool slot_per_game;     /* a game does not start on retroarch.cfg's state_slot */
    bool start_resumes;     /* Start on the first network pad resumes a paused game */
    bool status_needs_info; /* asking for the status crashes it if the core has no info */
};

const struct ra_release *ra_release_of(const char *version);
