//! Networks for motenet: the graph type, generators and file formats.
