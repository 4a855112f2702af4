/* Two pseudo-terminals, joined by the model of a stock SiK pair. It runs until it is killed.
 *
 *   sik_pair GROUND_LINK AIR_LINK */
#include "tests/support/sik/sik_pair.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

#include "core/base/clock.h"

enum { STEP_US = 5000 };

/* The far side stays open here too, so that the terminal outlives each program that uses it. */
static int plug_in(const char *link)
{
    int fd = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    const char *device = fd >= 0 && unlockpt(fd) == 0 ? ptsname(fd) : NULL;
    int far_side = device ? open(device, O_RDWR | O_NOCTTY) : -1;
    struct termios line = { 0 };

    cfmakeraw(&line);
    cfsetspeed(&line, B57600);
    unlink(link);
    if (far_side < 0 || tcsetattr(far_side, TCSANOW, &line) != 0 || symlink(device, link) != 0) {
        perror(link);
        exit(EXIT_FAILURE);
    }
    return fd;
}

static void serve(struct sik_pair *pair, enum sik_end end, int fd)
{
    uint8_t bytes[SIK_OUTPUT_BYTES];
    ssize_t written = read(fd, bytes, sizeof bytes);

    if (written > 0) {
        sik_pair_write(pair, end, monotonic_us(), bytes, (size_t)written);
    }
    size_t arrived = sik_pair_read(pair, end, monotonic_us(), bytes);
    if (arrived && write(fd, bytes, arrived) < 0) {
        return; /* nobody is reading, so the bytes are lost */
    }
}

int main(int argc, char **argv)
{
    static struct sik_pair pair;

    if (argc != 3) {
        fprintf(stderr, "usage: sik_pair GROUND_LINK AIR_LINK\n");
        return EXIT_FAILURE;
    }
    int ground = plug_in(argv[1]);
    int air = plug_in(argv[2]);
    sik_pair_init(&pair, (struct sik_settings){ 0 }, (uint64_t)getpid(), monotonic_us());
    for (;;) {
        serve(&pair, SIK_GROUND, ground);
        serve(&pair, SIK_AIR, air);
        usleep(STEP_US);
    }
}
