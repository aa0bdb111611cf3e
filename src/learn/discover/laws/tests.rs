//! Laws that were planted are found, and none is found in noise.
