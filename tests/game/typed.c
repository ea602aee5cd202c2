/* Variables of every sort of type, for an ELF file. It is linked but never run: a test puts its
 * data into RAM, so that the compiler alone says where each value is. */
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

Actor player = {-300, {7, 200}, GHOST, {-1, 2}, 1, 9, 100, -3, {.halves = {5, 6}}};
volatile Actor enemies[3] = {{.hp = 10}, {.hp = 20, .kind = BAT, .at = {33, -44}}, {.kind = 7}};
u8 current = 1;
signed char drift = -5;
unsigned short grid[2][3] = {{1, 2, 3}, {4, 5, 60000}};
char title[8] = "Ada";
float speed = 1.5F;
double ratio = 2;
struct node list = {&list, -1};
u8 level_map[5000] = {[4999] = 77};
int dropped = 1;

int tick(void)
{
    static int frames = -9;
    return ++frames + player.hp + enemies[current].hp + drift + grid[1][1] + title[0] +
           *(volatile u8 *)&speed + *(volatile u8 *)&ratio + (list.next != 0) + level_map[1];
}
