/* The scripts that a dry run flies: a temporary copy of the server's scripts, with the draft in
 * place of the saved protocol. A save during the run therefore changes nothing. */
#pragma once

#include "core/script/files.h"
#include "ground/dry_run/spec.h"

struct script_copy {
    char *temporary; /* the folder that holds the next two */
    char *own;
    char *merged; /* the shipped scripts, and over them the scripts of `own` */
    char *shipped;
};

/* `data` is the server's data folder, or NULL. Remove the copy even after a failure. */
bool script_copy_make(struct script_copy *copy, const struct dry_run_spec *spec, const char *data,
                      struct error *err);
void script_copy_remove(struct script_copy *copy);

bool script_copy_add(const struct script_copy *copy, const char *kind, const char *name,
                     const char *text, struct error *err);

/* The vehicle has every script from the start, so that none has to cross the radio. */
struct script_folders script_copy_for_ground(const struct script_copy *copy);
struct script_folders script_copy_for_vehicle(const struct script_copy *copy);
