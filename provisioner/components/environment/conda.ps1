function Test-CondaProgram([string]$Prefix) {
    -not ('python.exe', 'Scripts\conda.exe', 'condabin\conda.bat' | Where-Object { -not (Test-Filled "$Prefix\$_") })
}

function conda_state([string]$Prefix) {
    Deny-LaterRecords $Prefix 'installed-files', 'conda-records.txt'
    if ((Test-Exists "$Prefix\.provision\conda-unfinished") -or (Test-Exists "$Prefix.provision-aside")) {
        "state`tunfinished"
    } elseif (Test-CondaProgram $Prefix) {
        foreach ($record in @(Get-Entries "$Prefix\conda-meta" 'conda-*.json') -match '\\conda-\d[^\\]*$') { "record`t$(Get-Name $record)" }
    }
    if ((Test-Exists "$Prefix\.provision\conda-is-ours") -or (Test-Exists "$Prefix.provision-aside")) { return "ours`tyes" }
    foreach ($entry in Get-ForeignEntries $Prefix) { "foreign`t$(Get-Name $entry)" }
}

function Get-ForeignEntries([string]$Prefix) { @(Get-Entries $Prefix) -notmatch '\\(\.provision|envs|pkgs|projects)$' }

# The packages in the prefix, and the damage to conda and to those that it needs.
function conda_contents([string]$Prefix) {
    Show-CondaRecords $Prefix
    Compare-Files $Prefix 'conda'
}

function Get-PackageName([string]$Record) { (Get-Name $Record) -replace '-[^-]+-[^-]+$' }

# conda-forge's conda knows no channel by itself, and users will want to install more.
function Write-Channels([string]$Prefix) {
    if (Test-Exists "$Prefix\.condarc") { return }
    $lines = @('channels:') + @($channels -split ' ' | ForEach-Object { "  - `"$_`"" })
    $cache = Get-PackageCache $Prefix
    if ($cache -ne "$Prefix\pkgs") { $lines += "pkgs_dirs: ['$cache']" }
    [IO.File]::WriteAllLines("$Prefix\.condarc", [string[]]$lines)
}

# $damaged has the files, one to a line, which an installer might otherwise keep.
function Remove-Damaged([string]$Prefix) {
    foreach ($file in $damaged.Split("`n") -ne '') { Remove-Entry (Get-FullPath $Prefix $file) }
}

# Gives the prefix back the records that were set aside, except for the packages that have a new one.
function Restore-Records([string]$Prefix, [string]$Earlier) {
    $present = @(Get-Entries "$Prefix\conda-meta" '*.json' | ForEach-Object { Get-PackageName $_ })
    foreach ($record in Get-Entries $Earlier | Where-Object { (Get-PackageName $_) -notin $present }) {
        Move-Entry $record "$Prefix\conda-meta\$(Get-Name $record)"
    }
    Remove-Entry $Earlier
}

# After the list come the builds, as NAME=VERSION=BUILD. Without their records, packages are installed afresh.
# micromamba's --force-reinstall removes them and then fails.
function mend_conda([string]$Prefix, [string]$Micromamba, [string]$List) {
    Enter-Work $Prefix
    $earlier = "$Prefix\.provision\conda-records"
    Write-Mark "$Prefix\.provision\conda-unfinished"
    try {
        foreach ($name in @($args) -replace '=', '-') { Move-Entry "$Prefix\conda-meta\$name.json" "$earlier\$name.json" }
        Remove-Damaged $Prefix
        Invoke-Micromamba $Prefix $Prefix $Micromamba $List (@('--no-deps') + $args)
    } finally {
        Restore-Records $Prefix $earlier
        Remove-Entry "$Prefix\.provision\conda-unfinished"
    }
}

# Has the next install go over the conda in the prefix.
function condemn_conda([string]$Prefix) {
    Enter-Work $Prefix
    Write-Mark "$Prefix\.provision\conda-unfinished"
    Remove-Damaged $Prefix
}

# After a first install that failed, in a directory that held nothing else.
function discard_conda([string]$Prefix) {
    if (-not (Test-Exists "$Prefix\.provision\conda-unfinished")) { return }
    Lock-Prefix $Prefix
    if (-not (Test-Exists "$Prefix\.provision\conda-unfinished")) { return }
    foreach ($entry in Get-ForeignEntries $Prefix) { Remove-Entry $entry }
    'conda-records', 'installed-files', 'conda-is-ours', 'conda-unfinished' | ForEach-Object { Remove-Entry "$Prefix\.provision\$_" }
}

# It installs over whatever an earlier attempt left, and leaves envs\ alone.
function install_conda([string]$Prefix, [string]$Micromamba, [string]$List) {
    Enter-Work $Prefix
    if (@(conda_state $Prefix) -like 'record*') { return }
    Write-Mark "$Prefix\.provision\conda-unfinished"
    Write-Mark "$Prefix\.provision\conda-is-ours"
    # Without their records, packages are installed afresh. Those that users added get theirs back afterwards.
    $earlier = "$Prefix\.provision\conda-records"
    "$Prefix\conda-meta", "$Prefix\envs", $earlier | ForEach-Object { New-Folder $_ }
    [IO.File]::AppendAllText("$Prefix\conda-meta\history", '')
    foreach ($record in Get-Entries "$Prefix\conda-meta" '*.json') {
        Remove-Entry "$earlier\$(Get-Name $record)"
        Move-Entry $record "$earlier\$(Get-Name $record)"
    }
    $python = 'python'
    foreach ($record in Get-Entries $earlier) { if ($record -match '\\python-(\d+\.\d+)[^\\]*$') { $python = "python=$($Matches[1])" } }
    Invoke-Micromamba $Prefix $Prefix $Micromamba $List 'conda', $python
    Restore-Records $Prefix $earlier
    Invoke-Program "$Prefix\Scripts\conda.exe" '--version'
    Write-Channels $Prefix
    Remove-Entry "$Prefix\.provision\conda-unfinished"
}

# Judges what a distribution's installer left.
function accept_conda([string]$Prefix) {
    if (-not (Test-CondaProgram $Prefix)) { throw "The installer reported success, but left no conda in $Prefix" }
    $env:Path = "$Prefix;$Prefix\Library\bin;$env:Path"
    Invoke-Program "$Prefix\Scripts\conda.exe" '--version'
    Write-Mark "$Prefix\.provision\conda-is-ours"
    [IO.File]::WriteAllLines("$Prefix\.provision\conda-records.txt", [string[]](@('format=1') + @(Get-Entries "$Prefix\conda-meta" '*.json')))
}

# The directory gets back what it held before, which can include the records of the conda that was damaged.
function finish_conda([string]$Prefix) {
    Enter-Work $Prefix
    $installed = @([IO.File]::ReadAllLines("$Prefix\.provision\conda-records.txt") -ne 'format=1')
    $names = @($installed | ForEach-Object { Get-PackageName $_ })
    foreach ($record in Get-Entries "$Prefix\conda-meta" '*.json') {
        if ($record -notin $installed -and (Get-PackageName $record) -in $names) { Remove-Entry $record }
    }
    Save-Notes $Prefix @(Get-Manifests $Prefix | Where-Object { "$Prefix\$($_.Split("`t")[0].Replace('/', '\'))" -notin $installed }) '\.json$'
    'conda-records.txt', 'conda-unfinished' | ForEach-Object { Remove-Entry "$Prefix\.provision\$_" }
}
