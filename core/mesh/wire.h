/* The flags and units of the wire format, which the mesh's encoder and decoder share. */
#pragma once

#include "core/mesh/mesh.pb-c.h"

enum {
    FLAG_LANDED = 1,
    FLAG_READY = 2,
    FLAG_RETURNING = 4,
    FLAG_MANUAL = 8,
    FLAG_OVERRIDDEN = 16,
    FLAG_STILL = 32,
    FLAG_FENCED = 64,
    FLAG_DRIVEN = 128,
    FLAG_KEYLESS = 256,
    FLAG_HAS_GROUND_TIME = 512,
    FLAG_POSITION_LOST = 1024,
    FLAG_HEARS_NO_VEHICLE = 2048,
    FLAG_UPGRADED = 4096,
    FLAG_OTHER_SCRIPTS = 8192,
};

enum { INTENT_NUMBERS = 7, INTENT_NUMBERS_WITH_SPACE = 11, DATUM_BAND_NUMBERS = 3 };

/* Scale factors from our units to the integer units on the wire. */
#define DM_PER_M 10.0
#define CM_PER_M 100.0
#define MRAD_PER_RAD 1000.0
#define CENTI 100.0
#define E7_PER_DEGREE 1e7

#define WIRE_UNKNOWN_BATTERY (-1.0)

/* Names the zones, or the terrain's copy, by their bytes. It is never 0. */
uint32_t wire_hash(const uint8_t *bytes, size_t length);
