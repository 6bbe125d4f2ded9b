# Each prints "found" with a version or a place, and "lacks" with each file that it should have and has not.

function Show-Lacking([string]$Folder, [string[]]$Files) {
    foreach ($file in $Files | Where-Object { -not (Test-Filled "$Folder\$_") }) { "lacks`t$file" }
}

function vcredist_state {
    $version = Get-MachineValue 'SOFTWARE\Microsoft\DevDiv\vc\Servicing\14.0\RuntimeMinimum' 'Version'
    if ($version) { "registered`t$version" }
    $system = "$env:SystemRoot\Sysnative", "$env:SystemRoot\System32" | Where-Object { Test-Exists $_ } | Select-Object -First 1
    $files = 'msvcp140.dll', 'msvcp140_1.dll', 'vcruntime140.dll', 'vcruntime140_1.dll'
    $lacking = @(Show-Lacking $system $files)
    $lacking
    if ($lacking -and -not $version) { return }
    # The files have the last word, since other programs' installers can put an older one in place of the registered one.
    $versions = foreach ($file in $files | Where-Object { Test-Filled "$system\$_" }) {
        $about = [Diagnostics.FileVersionInfo]::GetVersionInfo("$system\$file")
        [version]::new($about.FileMajorPart, $about.FileMinorPart, $about.FileBuildPart)
    }
    "found`t$(@($versions | Sort-Object) + $version | Select-Object -First 1)"
}

function git_program_state {
    Update-Variables
    $git = Get-Command git.exe -CommandType Application -ErrorAction SilentlyContinue | Select-Object -First 1
    if ($git) { "found`t$($git.Path)" }
}

function vscode_state {
    foreach ($folder in "$env:ProgramW6432\Microsoft VS Code", "$env:LOCALAPPDATA\Programs\Microsoft VS Code") {
        if (Test-Filled "$folder\Code.exe") { "found`t$folder" }
    }
}

# Any edition of Visual Studio with the C++ compiler will do. The range is in vswhere's form.
function build_tools_state([string]$Range) {
    $vswhere = "${env:ProgramFiles(x86)}\Microsoft Visual Studio\Installer\vswhere.exe"
    if (-not (Test-Filled $vswhere)) { return }
    $query = '-products', '*', '-requires', 'Microsoft.VisualStudio.Component.VC.Tools.x86.x64', '-version', $Range, '-property', 'installationVersion'
    @(Read-Program $vswhere $query -Seconds 20) -match '^\d[\d.]*$' | ForEach-Object { "found`t$_" }
}

# The 64-bit Python of a series, as python.org's installer registers it. Anaconda can take the same key, and so does
# the Microsoft Store's Python, which cannot be started by its path.
function Find-Python([string]$Series) {
    foreach ($hive in 'LocalMachine', 'CurrentUser') {
        $key = (Open-Hive $hive).OpenSubKey("SOFTWARE\Python\PythonCore\$Series\InstallPath")
        $folder = if ($key) { "$($key.GetValue(''))".TrimEnd('\') }
        if ($folder -and $folder -notlike '*\WindowsApps\*' -and -not (Test-Exists "$folder\conda-meta")) { return $folder }
    }
}

function python_org_state([string]$Series) {
    $folder = Find-Python $Series
    if (-not $folder) { return }
    "registered`t$folder"
    $header = "$folder\include\patchlevel.h"
    if (Test-Filled "$folder\python.exe") {
        "found`t$([Diagnostics.FileVersionInfo]::GetVersionInfo("$folder\python.exe").ProductVersion)"
    } elseif ((Test-Exists $header) -and [IO.File]::ReadAllText($header) -match '#define PY_VERSION\s+"([\d.]+)') {
        "found`t$($Matches[1])"
    }
    Show-Lacking $folder 'python.exe', "python$($Series.Replace('.', '')).dll", 'Lib\os.py', 'Lib\venv\__init__.py'
}
