/* Turns the words of `bandada request` into a request's JSON. Each function returns a new
 * reference, or ends the program with a usage error. The ground checks what the words refer to. */
#pragma once

#include "core/base/json.h"
#include "core/config/options.h"

#define REQUEST_PROGRAM "bandada request"

/* For another command that takes the same words, so that a usage error names that command. */
void request_words_name_program(const char *name);

json_t *request_words_coordinates(const char *word);
json_t *request_words_text(const char *word);
json_t *request_words_number_or_text(const char *word);

/* These return NULL if there are no words. */
json_t *request_words_points(const struct words *words);
json_t *request_words_place_lists(const struct words *words);
json_t *request_words_paths(const struct words *words);
json_t *request_words_areas(const struct words *words);
json_t *request_words_params(const struct words *words);
json_t *request_words_vehicles(const struct words *words);
