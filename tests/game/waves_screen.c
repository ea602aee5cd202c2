/* Draws the enemies and the banner. The vertical blank has little time left, so a frame draws
 * either one enemy or one letter. */
#include "hardware.h"
#include "waves.h"

#define FIRST_SPRITE 2
#define BANNER_COLUMN 1

/* Each enemy and each place of the banner has a tile of its own, which is painted afresh. */
#define FIRST_ENEMY_TILE 0x70
#define FIRST_BANNER_TILE 0x80

/* A row a byte, top first. */
static const uint8_t blank[8] = {0};
static const uint8_t bodies[2][8] = {
    {0x00, 0x00, 0x3C, 0x7E, 0xDB, 0xFF, 0xFF, 0x7E},
    {0x00, 0xA5, 0xFF, 0xDB, 0xFF, 0xBD, 0x81, 0x00},
};
static const uint8_t letters[26][8] = {
    {0, 0x38, 0x6C, 0xC6, 0xFE, 0xC6, 0xC6, 0}, {0, 0xFC, 0xC6, 0xFC, 0xC6, 0xC6, 0xFC, 0},
    {0, 0x7C, 0xC6, 0xC0, 0xC0, 0xC6, 0x7C, 0}, {0, 0xFC, 0xC6, 0xC6, 0xC6, 0xC6, 0xFC, 0},
    {0, 0xFE, 0xC0, 0xF8, 0xC0, 0xC0, 0xFE, 0}, {0, 0xFE, 0xC0, 0xF8, 0xC0, 0xC0, 0xC0, 0},
    {0, 0x7C, 0xC0, 0xCE, 0xC6, 0xC6, 0x7C, 0}, {0, 0xC6, 0xC6, 0xFE, 0xC6, 0xC6, 0xC6, 0},
    {0, 0x7E, 0x18, 0x18, 0x18, 0x18, 0x7E, 0}, {0, 0x06, 0x06, 0x06, 0x06, 0xC6, 0x7C, 0},
    {0, 0xC6, 0xCC, 0xF8, 0xD8, 0xCC, 0xC6, 0}, {0, 0xC0, 0xC0, 0xC0, 0xC0, 0xC0, 0xFE, 0},
    {0, 0xC6, 0xEE, 0xFE, 0xD6, 0xC6, 0xC6, 0}, {0, 0xC6, 0xE6, 0xF6, 0xDE, 0xCE, 0xC6, 0},
    {0, 0x7C, 0xC6, 0xC6, 0xC6, 0xC6, 0x7C, 0}, {0, 0xFC, 0xC6, 0xC6, 0xFC, 0xC0, 0xC0, 0},
    {0, 0x7C, 0xC6, 0xC6, 0xD6, 0xCC, 0x76, 0}, {0, 0xFC, 0xC6, 0xC6, 0xFC, 0xCC, 0xC6, 0},
    {0, 0x7C, 0xC0, 0x7C, 0x06, 0xC6, 0x7C, 0}, {0, 0x7E, 0x18, 0x18, 0x18, 0x18, 0x18, 0},
    {0, 0xC6, 0xC6, 0xC6, 0xC6, 0xC6, 0x7C, 0}, {0, 0xC6, 0xC6, 0xC6, 0x6C, 0x38, 0x10, 0},
    {0, 0xC6, 0xC6, 0xD6, 0xFE, 0xEE, 0xC6, 0}, {0, 0xC6, 0x6C, 0x38, 0x38, 0x6C, 0xC6, 0},
    {0, 0x66, 0x66, 0x3C, 0x18, 0x18, 0x18, 0}, {0, 0xFE, 0x0C, 0x18, 0x30, 0x60, 0xFE, 0},
};

static uint8_t turn;

/* What the next vertical blank is to do: paint a tile, then copy `entry` to show it. */
static const uint8_t *shape;
static volatile uint8_t *tile_data, *shown_at;
static uint8_t entry[4], entry_length;

static void prepare_enemy(uint8_t index)
{
    uint8_t kind = enemies[index].kind;
    shape = kind == KIND_SLIME || kind == KIND_BAT ? bodies[kind - KIND_SLIME] : blank;
    tile_data = TILE_DATA + 16 * (FIRST_ENEMY_TILE + index);
    shown_at = SPRITE_TABLE + 4 * (FIRST_SPRITE + index);
    entry[0] = enemies[index].y + 16;
    entry[1] = enemies[index].x + 8;
    entry[2] = FIRST_ENEMY_TILE + index;
    entry_length = 3;
}

static void prepare_letter(uint8_t index)
{
    uint8_t letter = banner[index] - LETTER_A;
    shape = letter < 26 ? letters[letter] : blank;
    for (uint8_t i = 0; i < index; i++) {
        if (banner[i] == LETTER_END)
            shape = blank;
    }
    tile_data = TILE_DATA + 16 * (FIRST_BANNER_TILE + index);
    shown_at = TILE_MAP + BANNER_COLUMN + index;
    entry[0] = FIRST_BANNER_TILE + index;
    entry_length = 1;
}

void waves_prepare(void)
{
    entry_length = 0;
    if (!boss)
        return;
    turn++;
    /* sdcc 4.2 compiles `turn / 2 % N` wrongly. */
    uint8_t half = turn >> 1;
    if (turn & 1)
        prepare_enemy(half & (ENEMIES - 1));
    else
        prepare_letter(half & (BANNER_LENGTH - 1));
}

void waves_draw(void)
{
    if (entry_length == 0)
        return;
    const uint8_t *from = shape;
    volatile uint8_t *to = tile_data;
    for (uint8_t rows = 8; rows > 0; rows--) {
        uint8_t row = *from++;
        *to++ = row;
        *to++ = row;
    }
    for (uint8_t i = 0; i < entry_length; i++)
        shown_at[i] = entry[i];
}
