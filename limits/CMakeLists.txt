stockade_library(limits FOLDERS . USES stockade::accounting stockade_unwind)
