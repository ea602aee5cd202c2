/* Variables of every sort of type, for an ELF file. It is linked but never run. */
typedef unsigned char u8;

enum kind {
    NONE,
    SLIME,
    BAT,
    GHOST = -1
};

struct point {
    short x, y;
};

typedef struct {
    short hp;
    u8 items[2];
    enum kind kind;
    struct point at;
    unsigned poisoned : 1, level : 4, keys : 7;
    int tilt : 4;
    union {
        unsigned both;
        struct point halves;
    };
} Actor;

struct node {
    struct node *next;
    long long big;
};

Actor player;
volatile Actor enemies[3];
signed char drift;
unsigned short grid[2][3];
char title[8];
float speed;
double ratio;
struct node list;
u8 level_map[5000];
int dropped;

int tick(void)
{
    static int frames;
    return ++frames + player.hp + enemies[1].hp + drift + grid[1][1] + title[0] +
           *(volatile u8 *)&speed + *(volatile u8 *)&ratio + (list.next != 0) + level_map[1];
}
