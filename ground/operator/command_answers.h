/* Holds the answer to an accepted command for a moment, until the command is on disk. The caller
 * can then usually read what it has changed. A slow disk is not waited for, and the command itself
 * never waits. */
#pragma once

#include "ground/operator/caller.h"
#include "ground/record/command_log.h"

struct held_answer;

struct command_answers {
    const struct fleet_state *fleet;
    const struct live_missions *live_missions;
    const struct command_log *log;

    struct held_answer *first;
    struct held_answer *last;
};

/* Takes over the answer. The answer for a mission is brought up to date when it is sent. `number`
 * is the command's, in the command log. */
void command_answers_hold(struct command_answers *answers, struct ground_caller caller,
                          json_t *answer, int64_t number, int64_t mission_id, int64_t since_ms);

void command_answers_send_due(struct command_answers *answers);
void command_answers_send_all(struct command_answers *answers);

/* When the first answer is due at the latest. MISSION_NEVER_MS if no answer is held. */
int64_t command_answers_wake_ms(const struct command_answers *answers);
