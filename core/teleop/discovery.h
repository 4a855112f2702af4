/* A PAIR socket admits one peer, so a vehicle says who it is on the UDP port of the same number. */
#pragma once

/* A question is these words, padded to this length so that no answer is longer. The answer is JSON.
 */
#define DISCOVERY_QUESTION "Bandada?"
enum { DISCOVERY_BYTES = 512 };
