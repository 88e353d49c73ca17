//! Growing neural gas (GNG and SGNG) and its measures.
