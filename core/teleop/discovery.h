/* Discovery of vehicles for manual control. A ZeroMQ PAIR socket admits only one peer, so a vehicle
 * identifies itself over UDP instead, on the same port number. */
#pragma once

/* A query is this text, padded to this length so that no reply is longer than its query. The reply
 * is JSON. */
#define DISCOVERY_QUESTION "Bandada?"
enum { DISCOVERY_BYTES = 512 };
