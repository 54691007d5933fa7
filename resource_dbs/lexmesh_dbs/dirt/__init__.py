"""Lin and Pantel's DIRT: rules between dependency paths, learnt from the nouns that the paths join."""
