#include "ground/operator/command_answers.h"

#include <stdlib.h>

#include "core/base/memory.h"

enum { LONGEST_WAIT_MS = 100 };

struct held_answer {
    struct ground_caller caller;
    json_t *answer;
    int64_t number;
    int64_t mission_id;
    int64_t due_ms;
    struct held_answer *next;
};

void command_answers_hold(struct command_answers *answers, struct ground_caller caller,
                          json_t *answer, int64_t number, int64_t mission_id, int64_t since_ms)
{
    struct held_answer *held = memory_new(1, sizeof *held);

    *held = (struct held_answer){
        .caller = caller,
        .answer = answer,
        .number = number,
        .mission_id = mission_id,
        .due_ms = since_ms + ground_config_real_ms(answers->fleet->config, LONGEST_WAIT_MS),
    };
    *(answers->first ? &answers->last->next : &answers->first) = held;
    answers->last = held;
}

static void send_first(struct command_answers *answers)
{
    struct held_answer *held = answers->first;
    const struct live_mission *mission =
        live_missions_find(answers->live_missions, held->mission_id);

    if (mission) {
        json_decref(held->answer);
        held->answer = live_missions_describe(mission);
    }
    char *text = json_to_text(held->answer);
    answers->first = held->next;
    held->caller.answer(held->caller.context, text, NULL);
    free(text);
    json_decref(held->answer);
    free(held);
}

void command_answers_send_due(struct command_answers *answers)
{
    while (answers->first && (answers->fleet->now_ms >= answers->first->due_ms ||
                              command_log_is_settled(answers->log, answers->first->number))) {
        send_first(answers);
    }
}

void command_answers_send_all(struct command_answers *answers)
{
    while (answers->first) {
        send_first(answers);
    }
}

int64_t command_answers_wake_ms(const struct command_answers *answers)
{
    return answers->first ? answers->first->due_ms : MISSION_NEVER_MS;
}
