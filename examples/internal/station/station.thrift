namespace go station

/** A day's readings at one air quality station. */
struct Reading {
  1: required string province
  2: required string station
  3: optional double co
  4: optional double no2
  5: optional double o3
  6: list<string> flags
}
