"""Getting drawings into a study: from exports, from folders of files and from contact sheets."""
