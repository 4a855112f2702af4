/* A rule for one autopilot parameter, and the judges that many rules share. Values are in SI units,
 * whatever the unit of the name that the autopilot happens to have. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/flight/pack.h"

enum { PARAMETER_MAX_RULES = 64, PARAMETER_MAX_NAMES = 2 };

struct parameter_rule;

/* Over terrain the ground chooses the heights, so this program sets them in any case. */
struct parameter_lift {
    bool is_followed;
    bool is_ending;     /* the terrain is gone, and the user's fence is to be put back */
    double own_fence_m; /* the ceiling that the user's fence had; 0 if it had none */
};

/* Above the pad. */
struct parameter_heights {
    double return_m;
    double ceiling_m;
    double lowest_m; /* that a flight may reach; 0 unless the site has a valley */
    double strict_m; /* a fence this low forbids the ceiling even over flat ground */
    struct parameter_lift lift;
};

/* Everything that a parameter's safe value may depend on. */
struct parameter_facts {
    struct parameter_heights heights;
    bool may_set;          /* this program may change parameters */
    uint8_t heartbeat_id;  /* the system id of this computer's heartbeats */
    struct pack pack;      /* the one that is fitted, as far as it is known */
    bool is_pack_in_doubt; /* the voltage suggests that another pack may be fitted */
    bool has_zones;
    bool shares_heights;
    bool lands_in_place; /* the failsafes must land the aircraft, because it has no safe return */
    double site_reach_m; /* from the pad to the far edge of the site's fence; INFINITY for none */

    const struct parameter_rule *rules;
    size_t rule_count;
    double values[PARAMETER_MAX_RULES]; /* in the order of the rules; NAN until read */
};

/* A parameter is safe if its value is the wanted value. */
struct parameter_verdict {
    double wanted;        /* NAN if no one value can be named */
    bool is_left_to_user; /* this program must not set it */
    bool follows_lift;    /* this program sets it, even if it may change no other parameter */
};

struct parameter_judge;
typedef struct parameter_verdict parameter_judge_function(const struct parameter_facts *facts,
                                                          const struct parameter_judge *self,
                                                          double value);

struct parameter_judge {
    parameter_judge_function *judge;
    float least, most, usual; /* for the shared judges */
};

struct parameter_name {
    const char *text;
    double per_unit; /* 100 for a length in centimetres */
};

enum parameter_need {
    PARAMETER_ALWAYS,
    PARAMETER_IF_PRESENT, /* some versions or boards do not have it */
    PARAMETER_FOR_ZONES,  /* it matters only on a site that has zones */
};

struct parameter_rule {
    struct parameter_name names[PARAMETER_MAX_NAMES]; /* an autopilot has one of them */
    enum parameter_need need;
    struct parameter_judge judge;
    const char *purpose; /* shown by `bandada-vehicle check` */
};

/* A parameter that says whether a failsafe returns or lands in place. Its rule asks for the value
 * that returns, and the other value is put in its place while no return is safe. */
struct failsafe_action {
    const char *name;
    float returns;
    float lands;
};

/* The value of the rule with this first name, or NAN if the autopilot has not given it. The rule
 * must exist. */
double parameter_value(const struct parameter_facts *facts, const char *name);

struct parameter_verdict parameter_should_be(double wanted);
struct parameter_verdict parameter_should_be_height(const struct parameter_facts *facts,
                                                    double wanted);
struct parameter_verdict parameter_user_must_set(double wanted);

/* Accepts `least` to `most`, and otherwise sets `usual`. */
parameter_judge_function parameter_judge_range;

/* Accepts `least` or `most` but nothing between, and otherwise sets `usual`. */
parameter_judge_function parameter_judge_either;

/* Accepts `least` or more. Only the user knows whether the aircraft allows a higher value. */
parameter_judge_function parameter_judge_least;
