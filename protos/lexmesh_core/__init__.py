"""What both ends of a call share: contracts, limits, deadlines and errors, with paths and progress reports."""
