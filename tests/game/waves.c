/* Start calls a wave of three slimes and a bat, and A hits the bat. None of them does any harm. */
#include "waves.h"

#include "hardware.h"

#define SLIME_HP 12
#define BAT_HP 57

volatile struct enemy enemies[ENEMIES];
volatile struct enemy *volatile boss;
volatile uint8_t banner[BANNER_LENGTH];

static uint8_t wave;

static void announce(const char *text)
{
    for (uint8_t i = 0; i < BANNER_LENGTH; i++) {
        if (!*text) {
            banner[i] = LETTER_END;
            continue;
        }
        banner[i] = *text == ' ' ? LETTER_SPACE : LETTER_A + (*text - 'A');
        text++;
    }
}

static void call_wave(void)
{
    for (uint8_t i = 0; i < ENEMIES; i++) {
        volatile struct enemy *enemy = &enemies[i];
        enemy->kind = KIND_SLIME;
        enemy->hp = SLIME_HP;
        enemy->x = 32 + 28 * i;
        enemy->y = 120;
        enemy->speed = 0;
        enemy->gold = 5;
    }
    boss = &enemies[++wave & (ENEMIES - 1)];
    boss->kind = KIND_BAT;
    boss->hp = BAT_HP;
    boss->y = 56;
    boss->speed = -1;
    boss->gold = 300;
    announce("BEWARE THE BAT");
}

static void hit_boss(void)
{
    if (boss->kind == KIND_NONE || --boss->hp > 0)
        return;
    boss->kind = KIND_NONE;
    boss->speed = 0;
    announce("WELL DONE");
}

void waves_tick(uint8_t pressed)
{
    if (pressed & PAD_START)
        call_wave();
    if (!boss)
        return;
    if (pressed & PAD_A)
        hit_boss();
    boss->x += boss->speed;
    if (boss->x <= 8 || boss->x >= 144)
        boss->speed = -boss->speed;
}
