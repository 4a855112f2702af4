/* The file that holds the command log. Its blocks are allocated at start-up and then overwritten in
 * place, so that a full disk can still take a command. */
#pragma once

#include "ground/fleet/config.h"

struct command_file {
    int fd; /* -1 if the file could not be opened */
    struct error problem;
};

/* Opens or creates the file in the working directory. A failure is only logged, because the fleet
 * needs its ground even on a bad disk. `file` must outlive the result. */
struct ground_log_file command_file_open(struct command_file *file);
void command_file_close(const struct command_file *file);
